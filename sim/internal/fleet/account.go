package fleet

import (
	"fmt"
	"time"
)

const (
	accountID = "444455556666"
	vpcID     = "vpc-0f1"
	clusterCA = "ZmxlZXQgQ0E="
)

var zones = []string{"eu-west-1a", "eu-west-1b", "eu-west-1c"}

func tags(pairs ...string) []object {
	var all []object
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, object{"Key": pairs[i], "Value": pairs[i+1]})
	}
	return all
}

func id(prefix string, number int) string { return fmt.Sprintf("%s-%017x", prefix, number) }
func cell(number int) string              { return fmt.Sprintf("cell-%04d", number) }
func team(number int) string              { return fmt.Sprintf("team-%04d", number) }

// account has a cell of three subnets for each class.
func (s Size) account() object {
	var subnets, groups, associations []object
	for number := range len(zones) * s.Classes {
		zone := number % len(zones)
		subnets = append(subnets, object{
			"SubnetId": id("subnet", number), "VpcId": vpcID, "AvailabilityZone": zones[zone], "AvailabilityZoneId": fmt.Sprintf("euw1-az%d", zone+1),
			"CidrBlock": fmt.Sprintf("100.%d.%d.0/24", 64+number/256, number%256), "AvailableIpAddressCount": 250 - zone, "State": "available", "OwnerId": accountID,
			"Tags": tags("Name", cell(number/len(zones))+"-"+zones[zone], "cell", cell(number/len(zones)), "tier", "private"),
		})
		associations = append(associations, object{"SubnetId": id("subnet", number)})
	}
	for number := range 2 * s.Classes {
		groups = append(groups, object{"GroupId": id("sg", number), "GroupName": team(number), "VpcId": vpcID, "OwnerId": accountID, "Tags": tags("team", team(number))})
	}
	role := object{"RoleName": "nodes", "Arn": "arn:aws:iam::" + accountID + ":role/nodes", "AssumeRolePolicyDocument": object{
		"Statement": object{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": object{"Service": "ec2.amazonaws.com"}}}}
	facts := object{
		"Region": "eu-west-1", "Account": accountID, "Subnets": subnets, "SecurityGroups": groups, "VpcEndpoints": []object{},
		"RouteTables": []object{{"RouteTableId": "rtb-0f1", "VpcId": vpcID, "Associations": associations,
			"Routes": []object{{"DestinationCidrBlock": "0.0.0.0/0", "NatGatewayId": "nat-0f1", "State": "active"}}}},
		"Roles": []object{role}, "InstanceProfiles": []object{{"InstanceProfileName": "nodes", "Roles": []object{role}}},
		"accessEntries": []any{role["Arn"]}, "KeyPairs": []object{{"KeyName": "default"}},
		"cluster": object{
			"name": "fleet", "version": "1.34", "endpoint": "https://fleet.eks.example.com", "certificateAuthority": object{"data": clusterCA},
			"kubernetesNetworkConfig": object{"serviceIpv4Cidr": "10.100.0.0/16"}, "accessConfig": object{"authenticationMode": "API"},
		},
	}
	facts["Images"], facts["Parameters"] = s.images()
	facts["InstanceTypes"], facts["InstanceTypeOfferings"] = s.instanceTypes()
	return facts
}

// images are two that an alias leads to, and 10 builds for each class.
func (s Size) images() (images, parameters []object) {
	image := func(number int, name, architecture string, age int) object {
		return object{
			"ImageId": id("ami", number), "Name": name, "Architecture": architecture, "State": "available", "OwnerId": accountID, "RootDeviceName": "/dev/xvda",
			"CreationDate":        Now.Add(-time.Duration(age+1) * time.Hour).Format(time.RFC3339),
			"BlockDeviceMappings": []object{{"DeviceName": "/dev/xvda", "Ebs": object{"SnapshotId": id("snap", number), "VolumeSize": 20, "VolumeType": "gp3"}}},
		}
	}
	for number, architecture := range []string{"x86_64", "arm64"} {
		name := "amazon-eks-node-al2023-" + architecture + "-standard-1.34-v20261110"
		images = append(images, image(number, name, architecture, 0))
		parameters = append(parameters, object{"Value": id("ami", number),
			"Name": "/aws/service/eks/optimized-ami/1.34/amazon-linux-2023/" + architecture + "/standard/" + name + "/image_id"})
	}
	for number := range 10 * s.Classes {
		owner, age := team(number%s.Classes), number/s.Classes
		build := image(number+2, fmt.Sprintf("%s-build-%d", owner, 100-age), "x86_64", age)
		build["Tags"] = tags("team", owner)
		images = append(images, build)
	}
	return images, parameters
}

// instanceTypes have names in AWS's pattern. Most do not exist.
func (s Size) instanceTypes() (types, offerings []object) {
	for number := range s.InstanceTypes {
		size, category, variant, generation := number%8, number/8%3, number/24%4, 6+number/96
		cpus, architecture := 2<<size, "x86_64"
		if variant == 1 {
			architecture = "arm64"
		}
		name := fmt.Sprintf("%c%d%s.%s", "mcr"[category], generation, []string{"i", "g", "a", "id"}[variant],
			[]string{"large", "xlarge", "2xlarge", "4xlarge", "8xlarge", "16xlarge", "32xlarge", "64xlarge"}[size])
		network := [][2]int{{3, 10}, {4, 15}, {4, 15}, {8, 30}}[min(size, 3)]
		types = append(types, object{
			"InstanceType": name, "Hypervisor": "nitro", "SupportedUsageClasses": []string{"on-demand", "spot"}, "SupportedVirtualizationTypes": []string{"hvm"},
			"ProcessorInfo": object{"SupportedArchitectures": []string{architecture}}, "VCpuInfo": object{"DefaultVCpus": cpus},
			"MemoryInfo": object{"SizeInMiB": cpus * []int{4096, 2048, 8192}[category]},
			"NetworkInfo": object{"Ipv4AddressesPerInterface": network[1], "DefaultNetworkCardIndex": 0,
				"NetworkCards": []object{{"NetworkCardIndex": 0, "MaximumNetworkInterfaces": network[0]}}},
		})
		for _, zone := range zones {
			offerings = append(offerings, object{"InstanceType": name, "LocationType": "availability-zone", "Location": zone})
		}
	}
	return types, offerings
}
